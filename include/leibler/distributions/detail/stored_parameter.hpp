#pragma once

#include <leibler/core/checks.hpp>
#include <leibler/distributions/detail/checked_arguments.hpp>
#include <leibler/distributions/detail/roles.hpp>

namespace leibler::detail {

template <class X, class Real>
struct StoredAs {
    using type = Real;
};
template <NumberArray X, class Real>
struct StoredAs<X, Real> {
    using type = array_like_t<Real, X>;
};

template <class X>
concept ParameterArgument = NumberOrArray<untagged_t<X>>;

/// The type in which the argument `X` is kept, beside the `Others`. Built-in numbers take the
/// precision of the whole distribution, and stay plain beside a user's scalar.
template <ParameterArgument X, ParameterArgument... Others>
using stored_t = typename StoredAs<
    untagged_t<X>,
    std::conditional_t<std::floating_point<real_t<untagged_t<X>, untagged_t<Others>...>>,
                       real_t<untagged_t<X>, untagged_t<Others>...>, real_t<untagged_t<X>>>>::type;

/// As `stored_t`, except that integers are not rounded to `float`.
template <ParameterArgument X, ParameterArgument... Others>
using stored_count_t =
    std::conditional_t<std::integral<scalar_t<X>> &&
                           std::same_as<scalar_t<stored_t<X, Others...>>, float>,
                       typename StoredAs<X, std::int64_t>::type, stored_t<X, Others...>>;

template <class Role>
concept HasTaggedForm = requires {
    typename Role::Tagged;
};

/// Whether `X` can be given for a parameter of this role that is kept as `Stored`.
template <class X, class Role, class Stored>
concept ArgumentFor = ParameterArgument<X> && NumberArray<untagged_t<X>>
== NumberArray<Stored> && (form_of<X> == Form::plain || form_of<X> == Role::Tagged::form);

/// One parameter of a univariate family, as it was given: a number or an array, plain or tagged.
template <class Role, class Stored>
class StoredParameter {
public:
    template <ArgumentFor<Role, Stored> X>
    explicit StoredParameter(X&& argument)
        : raw_(owned<Stored>(untagged(std::forward<X>(argument)))),
          tagged_(form_of<X> != Form::plain) {}

    StoredParameter(Stored raw, bool tagged) : raw_(std::move(raw)), tagged_(tagged) {}

    /// One element of an array parameter.
    template <class Array>
    StoredParameter(const StoredParameter<Role, Array>& parameter, Index at)
        : raw_(load<Stored>(view(parameter.raw()), at)), tagged_(parameter.is_tagged()) {}

    Dimensions dimensions() const { return dimensions_of(raw_); }
    bool is_tagged() const { return tagged_; }
    const Stored& raw() const { return raw_; }

    /// The parameter in its plain form.
    decltype(auto) value() const {
        if constexpr (HasTaggedForm<Role>) {
            using T = pack_t<working_t<scalar_t<Stored>>>;
            Stored plain = raw_;
            if constexpr (Number<Stored>) {
                plain = Stored(prepare(tagged_, working_t<Stored>(raw_)).value);
            } else if (tagged_) {
                fill<T>(plain.data(), plain.size(),
                        [next = source_from(reader<T>())](Index at) { return next(at).value; });
            }
            return plain;
        } else {
            return (raw_);
        }
    }

    void validate(const Check& check, const char* name) const {
        with_form(tagged_, [&]<class Given>(Given) { check_each<Given>(check, name, raw_); });
    }

    /// The prepared elements from index `at` on.
    template <class T>
    auto prepared(Index at) const {
        return prepare(tagged_, load<T>(view(raw_), at));
    }

    /// A function that gives the elements from an index on, as they were given.
    template <class T>
    auto reader() const {
        return [values = view(raw_)](auto at) { return load<T>(values, at); };
    }

    /// A function that does what `prepared` does with the elements from `read`, for use in a loop.
    template <class Read>
    auto source_from(const Read& read) const {
        if constexpr (Number<Stored>) {
            return [once = prepare(tagged_, read(0))](auto) { return once; };
        } else {
            return [read, tagged = tagged_](auto at) { return prepare(tagged, read(at)); };
        }
    }

private:
    template <class F>
    static auto with_form([[maybe_unused]] bool tagged, const F& f) {
        if constexpr (HasTaggedForm<Role>) {
            if (tagged) {
                return f(typename Role::Tagged{});
            }
        }
        return f(Role{});
    }

    template <class T>
    static auto prepare(bool tagged, const T& x) {
        return with_form(tagged, [&]<class Given>(Given) { return Given::prepare(x); });
    }

    Stored raw_;
    bool tagged_;
};

}  // namespace leibler::detail
