# The data sets of the CLIMB benchmark, which are downloaded from OpenML. They have no hashes, as
# this suite has been tested only on a mock of OpenML.
climb_ada:
  label: ada (CLIMB)
  family: adult
  openml: 41156
climb_adult:
  label: adult (CLIMB)
  family: adult
  openml: 45068
climb_allbp:
  label: allbp (CLIMB)
  family: hypothyroid
  openml: 40707
climb_arsenic_female_bladder:
  label: arsenic-female-bladder (CLIMB)
  openml: 949
climb_bank_marketing:
  label: bank-marketing (CLIMB)
  openml: 1558
climb_bank32nh:
  label: bank32nh (CLIMB)
  openml: 833
climb_blood_transfusion_service_center:
  label: blood-transfusion-service-center (CLIMB)
  openml: 1464
climb_bwin_amlb:
  label: bwin_amlb (CLIMB)
  openml: 45717
climb_click_prediction_small:
  label: Click_prediction_small (CLIMB)
  openml: 1217
climb_cpu:
  label: cpu (CLIMB)
  family: cpu
  openml: 796
climb_cpu_small:
  label: cpu_small (CLIMB)
  openml: 735
climb_credit_approval_classification:
  label: Credit_Approval_Classification (CLIMB)
  openml: 46503
climb_creditcardfrauddetection:
  label: CreditCardFraudDetection (CLIMB)
  openml: 42397
climb_customer_churn_classification:
  label: Customer_Churn_Classification (CLIMB)
  openml: 46362
climb_default_of_credit_card_clients:
  label: default-of-credit-card-clients (CLIMB)
  openml: 42477
climb_diabetes_130_hospitals_fairlearn:
  label: Diabetes-130-Hospitals_(Fairlearn) (CLIMB)
  openml: 43903
climb_dis:
  label: dis (CLIMB)
  family: hypothyroid
  openml: 40713
climb_ecoli:
  label: ecoli (CLIMB)
  family: ecoli
  openml: 40671
climb_elevators:
  label: elevators (CLIMB)
  openml: 846
climb_employee_turnover_at_techco:
  label: Employee-Turnover-at-TECHCO (CLIMB)
  openml: 43551
climb_eucalyptus:
  label: eucalyptus (CLIMB)
  openml: 43925
climb_first_order_theorem_proving:
  label: first-order-theorem-proving (CLIMB)
  openml: 1475
climb_haberman:
  label: haberman (CLIMB)
  family: haberman
  openml: 43
climb_heart_h:
  label: heart-h (CLIMB)
  openml: 1565
climb_helena:
  label: helena (CLIMB)
  openml: 41169
climb_house_16h:
  label: house_16H (CLIMB)
  family: house
  openml: 821
climb_house_8l:
  label: house_8L (CLIMB)
  family: house
  openml: 843
climb_ibm_employee_attrition:
  label: ibm-employee-attrition (CLIMB)
  openml: 43893
climb_ilpd_numeric:
  label: ilpd-numeric (CLIMB)
  openml: 41945
climb_insurance_company:
  label: insurance_company (CLIMB)
  family: caravan
  openml: 46281
climb_jannis:
  label: jannis (CLIMB)
  openml: 41168
climb_japanesevowels:
  label: JapaneseVowels (CLIMB)
  openml: 976
climb_kc1:
  label: kc1 (CLIMB)
  family: nasa
  openml: 1067
climb_law_school_admission_binary:
  label: law-school-admission-binary (CLIMB)
  openml: 43904
climb_letter:
  label: letter (CLIMB)
  openml: 977
climb_machine_cpu:
  label: machine_cpu (CLIMB)
  family: cpu
  openml: 733
climb_mammography:
  label: mammography (CLIMB)
  openml: 310
climb_mc2:
  label: mc2 (CLIMB)
  family: nasa
  openml: 1054
climb_medical_appointment_no_shows:
  label: Medical-Appointment-No-Shows (CLIMB)
  openml: 43439
climb_mfeat_fourier:
  label: mfeat-fourier (CLIMB)
  family: mfeat
  openml: 971
climb_mfeat_karhunen:
  label: mfeat-karhunen (CLIMB)
  family: mfeat
  openml: 1020
climb_mfeat_zernike:
  label: mfeat-zernike (CLIMB)
  family: mfeat
  openml: 995
climb_microaggregation2:
  label: microaggregation2 (CLIMB)
  openml: 41671
climb_miniboone:
  label: MiniBooNE (CLIMB)
  openml: 41150
climb_mozilla4:
  label: mozilla4 (CLIMB)
  openml: 1046
climb_okcupid_stem:
  label: okcupid_stem (CLIMB)
  openml: 45067
climb_online_shoppers_intention:
  label: online-shoppers-intention (CLIMB)
  openml: 45560
climb_optdigits:
  label: optdigits (CLIMB)
  openml: 980
climb_otto_group_product_classification_challenge:
  label: Otto-Group-Product-Classification-Challenge (CLIMB)
  openml: 45548
climb_ozone_level_8hr:
  label: ozone-level-8hr (CLIMB)
  openml: 1487
climb_page_blocks:
  label: page-blocks (CLIMB)
  family: page_blocks
  openml: 30
climb_page_blocks_bin:
  label: page-blocks-bin (CLIMB)
  family: page_blocks
  openml: 1021
climb_pc1:
  label: pc1 (CLIMB)
  family: nasa
  openml: 1068
climb_pc3:
  label: pc3 (CLIMB)
  family: nasa
  openml: 1050
climb_pc4:
  label: pc4 (CLIMB)
  family: nasa
  openml: 1049
climb_pendigits:
  label: pendigits (CLIMB)
  openml: 1019
climb_phoneme:
  label: phoneme (CLIMB)
  openml: 1489
climb_planning_relax:
  label: planning-relax (CLIMB)
  openml: 1490
climb_pulsar_dataset_htru2:
  label: Pulsar-Dataset-HTRU2 (CLIMB)
  openml: 45558
climb_satellite:
  label: Satellite (CLIMB)
  family: satimage
  openml: 40900
climb_seismic_bumps:
  label: seismic-bumps (CLIMB)
  openml: 45562
climb_sick_numeric:
  label: Sick_numeric (CLIMB)
  family: hypothyroid
  openml: 41946
climb_spectf:
  label: SPECTF (CLIMB)
  family: spectf
  openml: 1600
climb_telco_customer_churn:
  label: telco-customer-churn (CLIMB)
  openml: 42178
climb_thoracic_surgery:
  label: thoracic-surgery (CLIMB)
  openml: 1506
climb_uci_churn:
  label: UCI_churn (CLIMB)
  openml: 44232
climb_user_knowledge:
  label: user-knowledge (CLIMB)
  openml: 1508
climb_vehicle:
  label: vehicle (CLIMB)
  family: vehicle
  openml: 994
climb_vertebra_column:
  label: vertebra-column (CLIMB)
  openml: 1524
climb_vowel:
  label: vowel (CLIMB)
  family: vowel
  openml: 1016
climb_walking_activity:
  label: walking-activity (CLIMB)
  openml: 1509
climb_wholesale_customers:
  label: wholesale-customers (CLIMB)
  openml: 1511
climb_wilt:
  label: wilt (CLIMB)
  openml: 40983
