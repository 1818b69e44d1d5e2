// The least that Stan Math must compile for the eight schools: one gradient, and no inference.
#include <iostream>
#include <stan/math/rev.hpp>

int main() {
    using namespace stan::math;
    const Eigen::VectorXd y{{28, 8, -3, 7, -1, 1, 18, 12}};
    const Eigen::VectorXd sigma{{15, 10, 16, 11, 9, 11, 10, 18}};
    const auto log_density = [&](const auto& x) {
        const var tau = exp(x[9]);
        return std_normal_lpdf(x.head(8)) + normal_lpdf(x[8], 0, 5) + cauchy_lpdf(tau, 0, 5) +
               x[9] + normal_lpdf(y, add(x[8], multiply(tau, x.head(8))), sigma);
    };
    double value = 0;
    Eigen::VectorXd slopes;
    gradient(log_density, Eigen::VectorXd::Zero(10).eval(), value, slopes);
    std::cout << value << '\n';
}
