"""How large a user's data may be."""

MAX_FILE_BYTES = 2_000_000_000
# Cells of a table, and again of its encoded form, where each takes eight bytes.
MAX_CELLS = 400_000_000
MAX_ENCODED_COLUMNS = 60_000
# Columns that one text column may become.
MAX_CATEGORIES = 32
