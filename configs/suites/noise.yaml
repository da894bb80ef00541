description: Synthetic tables whose true function is known
datasets:
  - noise: &every_noise
      - normal
      - laplace
      - student_t
      - contaminated_2
      - contaminated_10
      - contaminated_20
      - heteroscedastic
      - poisson
      - gamma
      - log_normal
      - tweedie
    rows: [500, 2000]
    signal_to_noise: [1, 3]
  - {noise: [house_prices, trading], signal_to_noise: 3}
objectives:
  - squared_error
  - absolute_error
  - pseudo_huber
  - student_t
  - poisson
  - gamma
  - tweedie
  - log_squared_error
  - stock_pseudo_huber
tuning_metrics: [rmse, mae]
presets:
  quick:
    datasets:
      - noise:
          - normal
          - laplace
          - student_t
          - contaminated_10
          - heteroscedastic
          - poisson
          - gamma
          - log_normal
          - tweedie
        rows: [500, 2000]
      - {noise: [house_prices, trading], signal_to_noise: 3}
  full:
    datasets:
      - {noise: *every_noise, rows: [500, 2000, 8000], signal_to_noise: [1, 3]}
      - {noise: [house_prices, trading], signal_to_noise: 3}
