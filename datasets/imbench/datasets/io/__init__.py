"""From bytes to a table.

`files.read_table` takes a file through the steps. `formats` unpacks and recognises it. Delimited
text and workbooks become a `grid` of text, in which `layout` finds the table, and `columns` gives
that its types, by the spellings in `values`. `arff` reads the types that a file declares. The other
`library_formats` give a DataFrame, which `frames` cleans as it does a user's own.
"""
