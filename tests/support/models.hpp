#pragma once

#include "support/testing.hpp"

/// A generic body over one vector, behind a single type so that `Model` is compiled once.
class VectorBody {
    using Var = lb::autodiff::Var;

public:
    template <class F>
    explicit VectorBody(const F& f) : plain_(f), taped_(f) {}

    double operator()(const Eigen::VectorXd& u) const { return plain_(u); }
    Var operator()(const Eigen::VectorX<Var>& u) const { return taped_(u); }

private:
    std::function<double(const Eigen::VectorXd&)> plain_;
    std::function<Var(const Eigen::VectorX<Var>&)> taped_;
};

using VectorModel = lb::Model<VectorBody, decltype(lb::real("u", 1))>;

template <class F>
VectorModel vector_model(Index size, const F& body) {
    return {lb::parameters(lb::real("u", size)), VectorBody(body)};
}

/// The gradient of f by differences of fourth order.
inline Eigen::VectorXd differences(const std::function<double(const Eigen::VectorXd&)>& f,
                                   const Eigen::VectorXd& at) {
    constexpr double h = 1e-4;
    Eigen::VectorXd slopes(at.size());
    for (Index k = 0; k < at.size(); ++k) {
        const auto moved = [&](double steps) {
            Eigen::VectorXd point = at;
            point[k] += steps * h;
            return f(point);
        };
        slopes[k] = (8 * (moved(1) - moved(-1)) - (moved(2) - moved(-2))) / (12 * h);
    }
    return slopes;
}

/// Compares the lanes with plain `double`s, at 19 points around `centre`: their values, and their
/// gradients with finite differences. Returns how many were rerun.
template <class Model>
std::int64_t check_lanes(const Model& model, const Eigen::VectorXd& centre, double spread = 0.2) {
    const Eigen::MatrixXd points =
        Inputs(8).matrix(centre.size(), 19, -spread, spread).colwise() + centre;
    auto target = model.template target<lb::detail::Space::unconstrained>();
    const lb::detail::Evaluation plain = target.values(points);
    const lb::detail::Evaluation recorded = target.gradients(points);
    const auto f = [&](const Eigen::VectorXd& point) { return model.log_density(point); };
    for (Index j = 0; j < points.cols(); ++j) {
        const double expected = f(points.col(j));
        CAPTURE(j, plain.failure);
        REQUIRE(std::isfinite(expected));
        CHECK(plain.values[j] == near(expected, 1e-12, 1e-12));
        CHECK(recorded.values[j] == near(expected, 1e-12, 1e-12));
        const Eigen::VectorXd slopes = differences(f, points.col(j));
        for (Index k = 0; k < slopes.size(); ++k) {
            CAPTURE(k);
            CHECK(recorded.gradients(k, j) ==
                  near(slopes[k], 1e-6, 1e-7 + 1e-10 * std::abs(expected)));
        }
    }
    return recorded.reruns;
}

/// A body that must give right gradients without parting its lanes.
template <class F>
void check_body(const char* what, std::initializer_list<double> centre, const F& body,
                double spread = 0.2) {
    CAPTURE(what);
    const auto size = std::ssize(centre);
    CHECK(check_lanes(vector_model(size, body), Eigen::VectorXd::Map(centre.begin(), size),
                      spread) == 0);
}
