#pragma once

#include <leibler/inference/detail/fixed_draws.hpp>
#include <leibler/inference/detail/lbfgs.hpp>

// Finds a diagonal Gaussian from which to start, whatever the units of the parameters.
namespace leibler::detail {

struct FirstGuess {
    Eigen::VectorXd mean;
    Eigen::VectorXd scales;
    double elbo = -infinity<double>;
};

/// The origin if the model is finite there, and otherwise the best of some random points.
template <class Matrix = Dense>
Eigen::VectorXd finite_point(Run& run) {
    Target& target = run.target;
    const Matrix origin = Matrix::Zero(target.dimension, 1);
    const auto evaluate = [&](const Matrix& points) {
        return target.has_gradient ? target.gradients(points) : target.values(points);
    };
    Index tried = 0;
    for (int round = 0; round <= 40; ++round) {
        Matrix points = origin;
        if (round > 0) {
            points = balanced_normals<Matrix>(target.dimension, 16, 0, run.rng);
            if (round % 4 == 0) {  // for parameters that should have been declared positive
                points = points.cwiseAbs();
            }
            // Two rounds in three reach further, up to 2^32, and the third comes closer.
            points *= std::exp2(round % 3 == 2 ? -round / 3 : round * round / 50);
        }
        const Evaluation at = evaluate(points);
        Index best = -1;
        for (Index j = 0; j < points.cols(); ++j) {
            if (is_finite(at.values[j]) && is_finite(at.gradients.col(j).sum()) &&
                (best < 0 || at.values[j] > at.values[best])) {
                best = j;
            }
        }
        if (best >= 0) {
            return points.col(best);
        }
        tried += points.cols();
    }
    fail<std::domain_error>(
        "fit: no finite starting point: ", target.describe(origin),
        is_finite(target.values(origin).values[0]) ? " but its gradient is not finite" : "",
        ", and ", tried - 1, " random points were no better");
}

/// Scales at which a step of one scale changes the slope by about one over that scale. For a
/// Gaussian with independent coordinates these are its deviations.
template <class Matrix>
FirstGuess with_scales(Run& run, const Matrix& noise, Eigen::VectorXd mean,
                       Eigen::VectorXd scales) {
    FirstGuess best{mean, scales};
    const Index half = noise.cols() / 2;
    for (int round = 0; round < 24; ++round) {
        Matrix points = noise;
        for (Index j = 0; j < points.cols(); ++j) {
            points.col(j) = mean + scales.cwiseProduct(noise.col(j));
        }
        const FixedElbo at = fixed_elbo(run.target, points, sum_of_logs(scales));
        if (!is_finite(at.value)) {
            if (is_finite(best.elbo)) {
                break;
            }
            scales /= 16;
            continue;
        }
        if (at.value > best.elbo) {
            best = {mean, scales, at.value};
        }
        bool settled = true;
        for (Index i = 0; i < scales.size(); ++i) {
            double squares = 0;
            for (Index j = 0; j < half; ++j) {
                squares += square(scales[i] * (at.gradients(i, j) - at.gradients(i, half + j)) / 2);
            }
            const double change = clamp(1 / sqrt(sqrt(squares / double(half))), 1.0 / 64, 64.0);
            settled = settled && change > 0.5 && change < 2;
            scales[i] *= change;
        }
        if (settled) {
            break;
        }
    }
    return best;
}

template <class Vector>
Vector search_for_mode(Run& run, const Vector& from, const Vector& scales) {
    const auto objective = [&](Vector point) {
        const FixedElbo at = fixed_elbo(run.target, Dense(point), 0);
        return Ascent{std::move(point), at.value, at.gradients.col(0)};
    };
    const auto guess = [&](const Vector& v) -> Vector {
        return v.cwiseProduct(scales.cwiseAbs2());
    };
    Lbfgs<Vector> search(objective, guess, objective(from));
    for (int step = 0; step < 200 && search.step(0.01) && !search.has_settled(); ++step) {
    }
    return search.at().point;
}

/// Starts at the mode, unless a plain start has the better ELBO: a funnel has no mode.
template <class Matrix>
FirstGuess first_guess(Run& run, const Eigen::VectorXd& point) {
    const Matrix noise = balanced_normals<Matrix>(point.size(), 16, 0, run.rng);
    const FirstGuess plain = with_scales(run, noise, point, Eigen::VectorXd::Ones(point.size()));
    // The origin is a saddle of many symmetric models, so the search leaves from a draw beside it.
    const Eigen::VectorXd beside =
        point + plain.scales.cwiseProduct(noise.col(0)) * (is_finite(plain.elbo) ? 1 : 0);
    const FirstGuess at_mode =
        with_scales(run, noise, search_for_mode(run, beside, plain.scales), plain.scales);
    return at_mode.elbo > plain.elbo && !has_run_away(at_mode.mean, at_mode.scales) ? at_mode
                                                                                    : plain;
}

}  // namespace leibler::detail
