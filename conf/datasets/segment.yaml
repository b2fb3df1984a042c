segment:
  label: Segment
  family: segment
  source: UCI Machine Learning Repository, Statlog (Image Segmentation) (KEEL's copy)
  credit: Vision Group, University of Massachusetts
  positive: class 1 (brick face)
  named_in_paper: true
  hash: '03bd744a0495c042'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: segment/segment.dat
    positive: [1]
