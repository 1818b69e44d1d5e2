#pragma once

#include <leibler/bounds/detail/reparameterisation.hpp>
#include <leibler/model/detail/target_for.hpp>

// Gradients in a proposal's parameters, with one column for each draw.
namespace leibler::detail {

template <class Q>
using taped_t = decltype(on_tape(std::declval<const Q&>(), std::declval<const Var*&>()));

template <class Q>
concept HasPathGradient = Reparameterisable<taped_t<Q>>;

/// Where the support moves, only the gradient through the draws is unbiased.
template <class Q>
void check_moving_support(const Check& check, bool goes_through_draws) {
    check.shape(!has_moving_support<Q> || HasPathGradient<Q>,
                "the proposal's support moves with its parameters, and its draws cannot be "
                "reparameterised, so no estimator is unbiased; expected no Uniform or Pareto in a "
                "Mixture or beside a discrete part");
    check.shape(!has_moving_support<Q> || goes_through_draws,
                "the proposal's support moves with its parameters; expected the reparameterised "
                "estimator and a Model with a gradient");
}

/// Differentiates `function(q on the tape, column, outputs)` at each column.
template <class Q, class Function>
Evaluation in_parameters(PassRunner& runner, const Q& q, const Eigen::MatrixXd& columns,
                         Index output_count, const Function& function) {
    const Eigen::VectorXd parameters = parameters_of(q);
    Eigen::MatrixXd points(parameters.size() + columns.rows(), columns.cols());
    points.topRows(parameters.size()).colwise() = parameters;
    points.bottomRows(columns.rows()) = columns;
    const auto of_inputs = [&](const Var* inputs, std::vector<Var>* outputs) {
        const auto taped = on_tape(q, inputs);
        return Var(function(taped, inputs, outputs));
    };
    return runner.run(of_inputs, points, parameters.size(), output_count);
}

/// The gradient of log q at fixed draws.
template <class Q>
Eigen::MatrixXd scores(PassRunner& runner, const Q& q, const Eigen::MatrixXd& draws) {
    const auto like = example_draw(q);
    return in_parameters(runner, q, draws, 0,
                         [&](const auto& taped, const Var* flat, auto* /*outputs*/) {
                             return taped.log_density(unflattened<Var>(like, flat));
                         })
        .gradients;
}

/// The log ratio at new draws, with its gradient through them. The outputs are the draws. Sticking
/// the landing (Roeder, Wu and Duvenaud, 2017) drops the score, whose mean is 0.
template <class Q>
Evaluation path_gradients(Target& target, const Q& q, bool sticks_the_landing, Rng& rng,
                          Index count) {
    Eigen::MatrixXd seeds(1, count);
    Designed designed(rng);
    for (Index j = 0; j < count; ++j) {
        seeds(j) = designed ? double(designed.sample() + j) : double(rng() >> 11);
    }
    designed.advance(count);
    return in_parameters(target.own_runner, q, seeds, target.dimension,
                         [&](const auto& taped, const Var* seed, std::vector<Var>* outputs) {
                             LaneNoise noise(*seed, designed.design());
                             const auto z = reparameterised(taped, noise);
                             flatten(z, *outputs);
                             const Var own = sticks_the_landing ? Var(q.log_density(z))
                                                                : Var(taped.log_density(z));
                             return target.on_tape(outputs->data()) - own;
                         });
}

}  // namespace leibler::detail
