page_blocks_multi:
  label: Page blocks (all classes)
  family: page_blocks
  source: UCI Machine Learning Repository, Page Blocks Classification (KEEL's copy)
  credit: D. Malerba
  hash: '4f137eff926fdeb6'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: page-blocks/page-blocks.dat
