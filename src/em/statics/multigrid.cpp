#include "em/statics/multigrid.hpp"

#ifdef CURLEW_WITH_HYPRE
#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>

#include <numeric>

namespace curlew::em {

struct Multigrid::Library {
  std::vector<HYPRE_BigInt> rows;
  HYPRE_IJMatrix matrix = nullptr;
  HYPRE_IJVector load = nullptr, solution = nullptr;
  HYPRE_Solver solver = nullptr;

  void run(const auto& function) const {
    void *a = nullptr, *b = nullptr, *x = nullptr;
    HYPRE_IJMatrixGetObject(matrix, &a);
    HYPRE_IJVectorGetObject(load, &b);
    HYPRE_IJVectorGetObject(solution, &x);
    function(solver, static_cast<HYPRE_ParCSRMatrix>(a), static_cast<HYPRE_ParVector>(b),
             static_cast<HYPRE_ParVector>(x));
  }
};

Multigrid::Multigrid(const Laplacian& laplacian, const ContinuousSpace& corners, const Values& is_free,
                     const dg::Discretisation& space)
    : library_(std::make_unique<Library>()) {
  [[maybe_unused]] static const HYPRE_Int started = HYPRE_Init();
  auto& [rows, matrix, load, solution, solver] = *library_;
  const std::vector<int> counts = space.ranks.all_gather(corners.owned());
  const HYPRE_BigInt first = std::reduce(counts.begin(), counts.begin() + space.ranks.rank()),
                     last = first + corners.owned() - 1;
  rows.resize(corners.owned());
  std::iota(rows.begin(), rows.end(), first);
  Values numbers(rows.begin(), rows.end());
  numbers.resize(corners.size());
  corners.combine(numbers, std::plus());

  HYPRE_IJMatrixCreate(space.ranks.native(), first, last, first, last, &matrix);
  HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
  HYPRE_IJMatrixInitialize(matrix);
  for (int element = 0; element < space.part.size(); ++element) {
    const Eigen::Matrix4d own = laplacian.linear_matrix(element);
    const std::span<const int> dofs = corners.dofs_of(element);
    for (int entry = 0; entry < own.size(); ++entry) {
      const int i = entry / 4, j = entry % 4;
      if (i != j && is_free[dofs[i]] * is_free[dofs[j]] == 0) continue;
      // The shift keeps the matrix regular in a model without conductors.
      constexpr double shift = 1e-9;
      const double value = own(i, j) * (i == j ? 1 + shift : 1);
      const auto row = static_cast<HYPRE_BigInt>(numbers[dofs[i]]),
                 column = static_cast<HYPRE_BigInt>(numbers[dofs[j]]);
      HYPRE_Int one = 1;
      HYPRE_IJMatrixAddToValues(matrix, 1, &one, &row, &column, &value);
    }
  }
  HYPRE_IJMatrixAssemble(matrix);
  for (HYPRE_IJVector* vector : {&load, &solution}) {
    HYPRE_IJVectorCreate(space.ranks.native(), first, last, vector);
    HYPRE_IJVectorSetObjectType(*vector, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(*vector);
    HYPRE_IJVectorAssemble(*vector);
  }
  // The default smoother sweeps forwards and then backwards, so the cycle is symmetric, as CG needs.
  HYPRE_BoomerAMGCreate(&solver);
  HYPRE_BoomerAMGSetMaxIter(solver, 1);
  HYPRE_BoomerAMGSetTol(solver, 0);
  library_->run(HYPRE_BoomerAMGSetup);
}

Multigrid::~Multigrid() {
  HYPRE_BoomerAMGDestroy(library_->solver);
  HYPRE_IJVectorDestroy(library_->solution);
  HYPRE_IJVectorDestroy(library_->load);
  HYPRE_IJMatrixDestroy(library_->matrix);
}

Multigrid::Values Multigrid::operator()(const Values& load) const {
  const std::vector<HYPRE_BigInt>& rows = library_->rows;
  const auto count = static_cast<HYPRE_Int>(rows.size());
  Values solution(load.size());
  HYPRE_IJVectorSetValues(library_->load, count, rows.data(), load.data());
  HYPRE_IJVectorSetValues(library_->solution, count, rows.data(), solution.data());
  library_->run(HYPRE_BoomerAMGSolve);
  HYPRE_IJVectorGetValues(library_->solution, count, rows.data(), solution.data());
  return solution;
}

}  // namespace curlew::em
#else
namespace curlew::em {

struct Multigrid::Library {};

Multigrid::Multigrid(const Laplacian& /*laplacian*/, const ContinuousSpace& /*corners*/,
                     const Values& /*is_free*/, const dg::Discretisation& /*space*/) {}
Multigrid::~Multigrid() = default;
Multigrid::Values Multigrid::operator()(const Values& load) const { return Values(load.size()); }

}  // namespace curlew::em
#endif
