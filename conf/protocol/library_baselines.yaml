defaults: [default, _self_]

name: library_baselines
replace:
  methods:
    smote:
      estimator: {_target_: imblearn.over_sampling.SMOTE}
    borderline_smote:
      estimator: {_target_: imblearn.over_sampling.BorderlineSMOTE}
    # imbalanced-learn's KMeansSMOTE raises on many of these folds, so no full table came from it.
    kmeans_smote:
      estimator: {_target_: smote_variants.kmeans_SMOTE}
    somo:
      estimator: {_target_: smote_variants.SOMO}
    symprod:
      estimator: {_target_: smote_variants.SYMPROD}
