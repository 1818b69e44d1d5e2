// The C interface through which peers/tasks.py reaches leibler, on NumPy's own arrays.
#include <leibler/leibler.hpp>

namespace {

namespace lb = leibler;
using Eigen::Index;

template <class S>
auto columns(const void* data, Index rows, Index cols) {
    return Eigen::MatrixX<S>::Map(static_cast<const S*>(data), rows, cols);
}

template <class S>
double measure(int which, const void* p, const void* q, Index size) {
    const auto a = Eigen::VectorX<S>::Map(static_cast<const S*>(p), size);
    const auto b = Eigen::VectorX<S>::Map(static_cast<const S*>(q), size);
    switch (which) {
        case 0:
            return lb::entropy(a);
        case 1:
            return lb::js_divergence(a, b);
        case 2:
            return lb::jeffreys_divergence(a, b);
        case 3:
            return lb::renyi_divergence(a, b, 0.7);
        case 4:
            return lb::hellinger_distance(a, b);
        case 5:
            return lb::total_variation_distance(a, b);
        default:
            return lb::mutual_information(columns<S>(p, 128, size / 128));
    }
}

template <class S>
double pairwise(bool bare, const void* p, const void* q, Index classes, Index count) {
    const auto a = columns<S>(p, classes, count);
    const auto b = columns<S>(q, classes, count);
    const Eigen::MatrixX<S> result =
        bare ? Eigen::MatrixX<S>(a.transpose() * b) : lb::pairwise_kl_divergence(a, b);
    return result(1, 2);
}

const auto& eight_schools() {
    static const Eigen::ArrayXd y{{28, 8, -3, 7, -1, 1, 18, 12}};
    static const Eigen::ArrayXd sigma{{15, 10, 16, 11, 9, 11, 10, 18}};
    static const lb::Model model{
        lb::parameters(lb::real("mu"), lb::positive("tau"), lb::real("eta", 8)),
        [](const auto& mu, const auto& tau, const auto& eta) {
            return lb::Normal{0.0, 5.0}.log_density(mu) + lb::HalfCauchy{5.0}.log_density(tau) +
                   lb::log_likelihood(lb::Normal{0.0, 1.0}, eta) +
                   lb::log_likelihood(lb::Normal{mu + tau * eta.array(), sigma}, y);
        }};
    return model;
}

}  // namespace

extern "C" double distil(const float* teacher, const float* student, float* gradient, Index tokens,
                         Index classes) {
    using Logits = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    lb::DistillationOptions<float> options{.temperature = 2};
    if (gradient != nullptr) {
        options.gradient = Logits::Map(gradient, tokens, classes);
    }
    return lb::distillation_loss(Logits::Map(teacher, tokens, classes),
                                 Logits::Map(student, tokens, classes), options);
}

extern "C" double measure_vectors(Index bytes, Index which, const void* p, const void* q,
                                  Index size) {
    return (bytes == 4 ? measure<float> : measure<double>)(int(which), p, q, size);
}

extern "C" double all_pairs(Index bytes, Index bare, const void* p, const void* q, Index classes,
                            Index count) {
    return (bytes == 4 ? pairwise<float> : pairwise<double>)(bare != 0, p, q, classes, count);
}

extern "C" double from_samples(const double* xs, const double* ys, Index dimension, Index count,
                               double* error) {
    const lb::Estimate estimate = lb::estimate_kl_from_samples(
        columns<double>(xs, dimension, count), columns<double>(ys, dimension, count));
    *error = estimate.standard_error;
    return estimate.value;
}

/// Of the fitted Gaussian, or of a standard normal as at the start of a hand-written loop.
extern "C" double schools_elbo(Index fitted, Index sampling, Index draws, Index seed,
                               double* error) {
    static const lb::FittedNormal<> best = [] {
        lb::Rng rng(0);
        return lb::fit(eight_schools(), rng).approximation();
    }();
    static const lb::FittedNormal<> start(
        lb::MultivariateNormal<>(Eigen::VectorXd::Zero(10), Eigen::MatrixXd::Identity(10, 10)));
    lb::Rng rng(seed);
    const lb::Estimate estimate = lb::elbo(fitted != 0 ? best : start, eight_schools(), rng,
                                           {.draws = draws, .sampling = lb::Sampling(sampling)});
    *error = estimate.standard_error;
    return estimate.value;
}
