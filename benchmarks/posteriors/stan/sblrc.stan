data { int N; vector[N] y; vector[N] x1; vector[N] x2; vector[N] x3; vector[N] x4; vector[N] x5; }
transformed data { matrix[N, 5] X = [x1', x2', x3', x4', x5']'; }
parameters { vector[5] beta; real<lower=0> sigma; }
model {
  beta ~ normal(0, 10);
  sigma ~ normal(0, 10);
  y ~ normal_id_glm(X, 0, beta, sigma);
}
