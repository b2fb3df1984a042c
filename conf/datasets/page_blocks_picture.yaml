page_blocks_picture:
  label: Page blocks picture
  family: page_blocks
  source: UCI Machine Learning Repository, Page Blocks Classification (KEEL's copy)
  credit: D. Malerba
  positive: picture
  hash: 'e3e2c3e7acc0cfa4'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: page-blocks/page-blocks.dat
    positive: [5]
