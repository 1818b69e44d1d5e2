data { int N; vector[N] y; }
parameters {
  real mu;
  real<lower=0> alpha0;
  real<lower=0, upper=1> alpha1;
  real<lower=0, upper=1 - alpha1> beta1;
}
model {
  vector[N] v;
  v[1] = 0.25;
  for (t in 2:N) {
    v[t] = alpha0 + alpha1 * square(y[t - 1] - mu) + beta1 * v[t - 1];
  }
  y ~ normal(mu, sqrt(v));
}
