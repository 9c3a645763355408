#include <cmath>
#include <curlew/curlew.hpp>

int main() {
  curlew::Simulation cube(
      curlew::Case().set("mesh.box", "{ min = [0, 0, 0], max = [1, 1, 1], cells = [4, 4, 4] }"));
  cube.set_fields([](auto r) {
    return curlew::Fields{{0, 0, std::sin(M_PI * r[0]) * std::sin(M_PI * r[1])}};
  });
  cube.step_to(2.3587e-9);  // half a period
  std::cout << cube.sample_at({0.45, 0.55, 0.4}).E[2] << '\n';
}
