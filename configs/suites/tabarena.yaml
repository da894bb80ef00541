description: The 13 regression tasks of TabArena v0.1 (Erickson et al. 2025).
extends: regression
datasets:
  - {openml_task: 363612, name: airfoil_self_noise}
  - {openml_task: 363615, name: used_fiat_500}
  - {openml_task: 363625, name: concrete_compressive_strength}
  - {openml_task: 363631, name: diamonds}
  - {openml_task: 363672, name: food_delivery_time}
  - {openml_task: 363675, name: healthcare_insurance_expenses}
  - {openml_task: 363678, name: houses}
  - {openml_task: 363686, name: miami_housing}
  - {openml_task: 363693, name: physiochemical_protein}
  - {openml_task: 363697, name: QSAR_TID_11}
  - {openml_task: 363698, name: QSAR_fish_toxicity}
  - {openml_task: 363705, name: superconductivity}
  - {openml_task: 363708, name: wine_quality}
