# This preset makes the shipped evidence on Sipper's 26 algorithms, with his spaces and protocol. To
# extend it, add a dataset or raise `replicates`, and run `make evidence`. Only new work is trained.
output_dir: results/evidence-paper

tuning:
  replicates: 1
  trials: 50
  default_trials: 50
  folds: 5
  datasets: [
    pmlb/1027_ESL, pmlb/1028_SWD, pmlb/1029_LEV, pmlb/1030_ERA, pmlb/1089_USCrime,
    pmlb/1096_FacultySalaries, pmlb/192_vineyard, pmlb/195_auto_price, pmlb/207_autoPrice,
    pmlb/210_cloud, pmlb/228_elusage, pmlb/229_pwLinear, pmlb/230_machine_cpu,
    pmlb/485_analcatdata_vehicle, pmlb/522_pm10, pmlb/523_analcatdata_neavote,
    pmlb/527_analcatdata_election2000, pmlb/529_pollen, pmlb/542_pollution, pmlb/547_no2,
    pmlb/556_analcatdata_apnea2, pmlb/557_analcatdata_apnea1, pmlb/560_bodyfat, pmlb/561_cpu,
    pmlb/579_fri_c0_250_5, pmlb/591_fri_c1_100_10, pmlb/594_fri_c2_100_5, pmlb/596_fri_c2_250_5,
    pmlb/597_fri_c2_500_5, pmlb/601_fri_c1_250_5, pmlb/602_fri_c3_250_10, pmlb/611_fri_c3_100_5,
    pmlb/613_fri_c3_250_5, pmlb/615_fri_c4_250_10, pmlb/617_fri_c3_500_5, pmlb/621_fri_c0_100_10,
    pmlb/624_fri_c0_100_5, pmlb/631_fri_c1_500_5, pmlb/634_fri_c2_100_10, pmlb/649_fri_c0_500_5,
    pmlb/651_fri_c0_100_25, pmlb/656_fri_c1_100_5, pmlb/659_sleuth_ex1714, pmlb/663_rabe_266,
    pmlb/665_sleuth_case2002, pmlb/666_rmftsa_ladata, pmlb/678_visualizing_environmental,
    pmlb/687_sleuth_ex1605, pmlb/690_visualizing_galaxy, pmlb/695_chatfield_4,
    pmlb/706_sleuth_case1202, pmlb/712_chscase_geyser1, pmlb/analcatdata_aids,
    pmlb/analcatdata_asbestos, pmlb/analcatdata_bankruptcy, pmlb/analcatdata_boxing1,
    pmlb/analcatdata_boxing2, pmlb/analcatdata_creditscore, pmlb/analcatdata_cyyoung8092,
    pmlb/analcatdata_cyyoung9302, pmlb/analcatdata_dmft, pmlb/analcatdata_fraud,
    pmlb/analcatdata_germangss, pmlb/analcatdata_happiness, pmlb/analcatdata_japansolvent,
    pmlb/analcatdata_lawsuit, pmlb/appendicitis, pmlb/australian, pmlb/auto, pmlb/backache,
    pmlb/balance_scale, pmlb/banana, pmlb/biomed, pmlb/breast_cancer, pmlb/breast_cancer_wisconsin,
    pmlb/breast_w, pmlb/bupa, pmlb/calendarDOW, pmlb/car, pmlb/cars, pmlb/chess, pmlb/churn,
    pmlb/cleve, pmlb/cloud, pmlb/cmc, pmlb/colic, pmlb/confidence, pmlb/corral, pmlb/credit_g,
    pmlb/dermatology, pmlb/ecoli, pmlb/flags, pmlb/flare,
    pmlb/GAMETES_Epistasis_2_Way_20atts_0.1H_EDM_1_1, pmlb/glass2, pmlb/haberman, pmlb/hayes_roth,
    pmlb/heart_h, pmlb/heart_statlog, pmlb/hepatitis, pmlb/house_votes_84, pmlb/hypothyroid,
    pmlb/ionosphere, pmlb/iris, pmlb/irish, pmlb/labor, pmlb/lupus, pmlb/mofn_3_7_10, pmlb/monk1,
    pmlb/monk2, pmlb/monk3, pmlb/mushroom, pmlb/mux6, pmlb/new_thyroid, pmlb/parity5, pmlb/penguins,
    pmlb/phoneme, pmlb/postoperative_patient_data, pmlb/prnn_crabs, pmlb/prnn_synth, pmlb/profb,
    pmlb/saheart, pmlb/schizo, pmlb/sonar, pmlb/spect, pmlb/tae, pmlb/threeOf9, pmlb/tic_tac_toe,
    pmlb/titanic, pmlb/tokyo1, pmlb/vehicle, pmlb/wine_quality_red, pmlb/wine_recognition, pmlb/xd6,
    pmlb/yeast,
  ]

nn:
  datasets: []
