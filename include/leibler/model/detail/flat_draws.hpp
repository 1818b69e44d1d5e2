#pragma once

#include <leibler/random/log_ratio_mean.hpp>
#include <leibler/random/proposal_draws.hpp>
#include <tuple>
#include <vector>

// A proposal's draw, be it a number, an Eigen object or a tuple, as one column of numbers.
namespace leibler::detail {

template <class T, class Draw>
void flatten(const Draw& draw, std::vector<T>& flat) {
    if constexpr (Number<Draw>) {
        flat.push_back(T(draw));
    } else if constexpr (EigenDense<Draw>) {
        for (Index i = 0; i < draw.size(); ++i) {
            flat.push_back(T(draw(i % draw.rows(), i / draw.rows())));
        }
    } else {
        std::apply([&](const auto&... part) { (flatten(part, flat), ...); }, draw);
    }
}

/// A draw shaped like `like`, from the numbers at `flat`. Its scalar is `T`, or for `void` its own.
template <class T, class Draw, class S>
auto unflattened(const Draw& like, const S*& flat) {
    using Scalar = std::conditional_t<std::is_void_v<T>, scalar_t<Draw>, T>;
    if constexpr (Number<Draw>) {
        return Scalar(*flat++);
    } else if constexpr (EigenDense<Draw>) {
        using Shaped = Eigen::Matrix<Scalar, Draw::RowsAtCompileTime, Draw::ColsAtCompileTime>;
        std::conditional_t<std::is_void_v<T>, Draw, Shaped> draw;
        draw.resize(like.rows(), like.cols());
        for (Index i = 0; i < draw.size(); ++i) {
            draw(i % draw.rows(), i / draw.rows()) = Scalar(*flat++);
        }
        return draw;
    } else {
        return std::apply(
            [&](const auto&... part) {
                return std::tuple<decltype(unflattened<T>(part, flat))...>{
                    unflattened<T>(part, flat)...};
            },
            like);
    }
}

/// A draw that shows the shape of the others, and leaves the caller's engine as it is.
template <class Proposal, class Engine = Rng>
auto example_draw(const Proposal& q, const Engine& given = Rng(1)) {
    if constexpr (Samplable<Proposal, Rng>) {
        Rng engine(1);
        return owned_draw(q.sample(engine));
    } else {
        Engine engine = given;
        return owned_draw(q.sample(engine));
    }
}

struct FlatDraws {
    Eigen::MatrixXd points;  ///< one draw a column
    Eigen::ArrayXd log_densities;
};

template <class Proposal, class Engine>
FlatDraws flat_draws(const Proposal& q, Engine& engine, Index count) {
    FlatDraws flat;
    if constexpr (Batched<Proposal>) {
        const auto draws = many_draws(q, engine, count);
        flat.points = draws.reshaped(draws.size() / count, count).template cast<double>();
        flat.log_densities = q.log_density(draws).template cast<double>();
    } else {
        std::vector<double> all;
        flat.log_densities.resize(count);
        for (double& log_density : flat.log_densities) {
            const auto draw = one_draw(q, engine);
            flatten(draw, all);
            log_density = double(q.log_density(draw));
        }
        flat.points = Eigen::MatrixXd::Map(all.data(), std::ssize(all) / count, count);
    }
    return flat;
}

}  // namespace leibler::detail
