fars_multi:
  label: FARS (injuries)
  family: fars
  source: Fatality Analysis Reporting System (KEEL's copy)
  credit: US National Highway Traffic Safety Administration
  note: People whose injury is unknown, and the 9 who died before the crash, are left out. So are
    the columns that follow from the injury. Race and origin are recorded only for the dead, and the
    others describe the rescue or later tests.
  hash: '0f6df08cb545786f'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: fars/fars.dat
    missing: {AGE: 99}
    drop: [RACE, HISPANIC_ORIGIN, TAKEN_TO_HOSPITAL, EXTRICATION, METHOD_ALCOHOL_DETERMINATION,
      ALCOHOL_TEST_TYPE, ALCOHOL_TEST_RESULT, METHOD_OF_DRUG_DETERMINATION, DRUG_TEST_TYPE_(1_of_3),
      DRUG_TEST_RESULTS_(1_of_3), DRUG_TEST_TYPE_(2_of_3), DRUG_TEST_RESULTS_(2_of_3),
      DRUG_TEST_TYPE_(3_of_3), DRUG_TEST_RESULTS_(3_of_3)]
    drop_labels: [Died_Prior_to_Accident, Injured_Severity_Unknown, Unknown]
