page_blocks:
  label: Page blocks
  family: page_blocks
  source: UCI Machine Learning Repository, Page Blocks Classification (KEEL's copy)
  credit: D. Malerba
  positive: any block but text
  hash: 'a102d8132cc835e7'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: page-blocks/page-blocks.dat
    positive: [2, 3, 4, 5]
