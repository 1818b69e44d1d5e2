#pragma once

#include <array>
#include <leibler/distributions/detail/univariate.hpp>
#include <tuple>
#include <vector>

// The components of a mixture, in a `std::vector`, a `std::array` or a `std::tuple`.
namespace leibler::detail {

template <class Components>
inline constexpr int component_count = Eigen::Dynamic;
template <class Components>
requires requires { std::tuple_size<Components>::value; }
inline constexpr int component_count<Components> = int(std::tuple_size_v<Components>);

template <class Components>
Index size_of(const Components& components) {
    if constexpr (std::ranges::range<Components>) {
        return std::ssize(components);
    } else {
        return component_count<Components>;
    }
}

/// Calls `visit(k, component)` for each in turn.
template <class Components, class Visit>
void for_each_component(const Components& components, const Visit& visit) {
    Index k = 0;
    if constexpr (std::ranges::range<Components>) {
        for (const auto& component : components) {
            visit(k++, component);
        }
    } else {
        std::apply([&](const auto&... component) { (visit(k++, component), ...); }, components);
    }
}

template <class Components, class Visit>
void visit_component(const Components& components, Index which, const Visit& visit) {
    if constexpr (std::ranges::range<Components>) {
        visit(components[std::size_t(which)]);
    } else {
        for_each_component(components, [&](Index k, const auto& component) {
            k == which ? visit(component) : void();
        });
    }
}

/// The same kind of container, holding `f(component)` for each in turn.
template <class Components, class F>
auto map_components(const Components& components, const F& f) {
    if constexpr (component_count<Components> == Eigen::Dynamic) {
        std::vector<decltype(f(components[0]))> mapped;
        mapped.reserve(components.size());
        for_each_component(components, [&](Index, const auto& d) { mapped.push_back(f(d)); });
        return mapped;
    } else if constexpr (std::ranges::range<Components>) {
        return std::apply(
            [&](const auto&... d) {
                return std::array<decltype(f(components[0])), sizeof...(d)>{f(d)...};
            },
            components);
    } else {
        return std::apply([&](const auto&... d) { return std::tuple<decltype(f(d))...>{f(d)...}; },
                          components);
    }
}

/// The `Density` of each component, on the heap only if the components are.
template <class Components>
auto densities_of(const Components& components) {
    return map_components(components, [](const auto& d) { return density_of(d); });
}

/// What follows from the types of the components.
template <class First, class... Rest>
struct ComponentTypes {
    using Leader = First;
    using Scalar =
        real_t<typename ParameterScalar<First>::type, typename ParameterScalar<Rest>::type...>;
    static constexpr bool is_batched = Batched<First> && (Batched<Rest> && ...);
    static constexpr bool is_continuous =
        ContinuousUnivariate<First> && (ContinuousUnivariate<Rest> && ...);
    static constexpr bool is_discrete =
        DiscreteUnivariate<First> && (DiscreteUnivariate<Rest> && ...);
    static_assert(is_continuous || is_discrete ||
                      !(ContinuousUnivariate<First> || DiscreteUnivariate<First>),
                  "the components of a Mixture must be all discrete or all continuous");
    static_assert(
        !Elementwise<First> && !(Elementwise<Rest> || ...),
        "each component of a Mixture must give one number; wrap array parameters in Independent");

    template <class X>
    using LogDensity = real_t<decltype(std::declval<First>().log_density(std::declval<X>())),
                              decltype(std::declval<Rest>().log_density(std::declval<X>()))...>;
    template <class Engine>
    using Draw = std::common_type_t<draw_t<First, Engine>, draw_t<Rest, Engine>...>;
};

template <class Components>
struct TypesOf {};
template <std::ranges::range Components>
struct TypesOf<Components> : ComponentTypes<typename Components::value_type> {};
template <class... Ds>
struct TypesOf<std::tuple<Ds...>> : ComponentTypes<Ds...> {};

template <class Weights, class Components>
using mixture_scalar_t = real_t<untagged_t<Weights>, typename TypesOf<Components>::Scalar>;

/// Each element of a family with array parameters, as a distribution of its own.
template <template <class...> class Family, class... Params>
std::vector<Family<scalar_t<Params>...>> separated(const Family<Params...>& all) {
    std::vector<Family<scalar_t<Params>...>> components;
    components.reserve(std::size_t(all.dimensions().size()));
    for (Index k = 0; k < all.dimensions().size(); ++k) {
        components.emplace_back(all, Cyclic{k});
    }
    return components;
}

}  // namespace leibler::detail
