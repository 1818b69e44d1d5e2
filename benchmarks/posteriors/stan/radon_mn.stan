data { int N; vector[N] log_radon; vector[N] floor_measure; array[N] int county_idx; }
transformed data { matrix[N, 1] X = to_matrix(floor_measure); }
parameters {
  vector[max(county_idx)] raw;
  real beta;
  real mu;
  real<lower=0> spread;
  real<lower=0> sigma;
}
model {
  raw ~ std_normal();
  beta ~ normal(0, 10);
  mu ~ normal(0, 10);
  spread ~ std_normal();
  sigma ~ std_normal();
  log_radon ~ normal_id_glm(X, (mu + spread * raw)[county_idx], [beta]', sigma);
}
