#include "parallel/rank_groups.hpp"

namespace curlew::parallel {

RankGroups::RankGroups(const Communicator& ranks, int count) : all_(ranks), own_(ranks), count_(count) {
  if (count == 1) return;
  const int place = ranks.split(0, ranks.nodes()[ranks.rank()]).rank();
  index_ = count - 1 - place / (ranks.size() / count);
  own_ = ranks.split(index_, place);
  across_ = ranks.split(own_.rank(), index_);
}

void RankGroups::together(const std::function<void()>& work) const {
  count_ == 1 ? work() : all_.in_subsets(work);
}

void RankGroups::broadcast(std::string& bytes, int from_group) const {
  if (across_) across_->broadcast(bytes, from_group);
}

std::vector<std::string> RankGroups::all_gather(const std::string& bytes) const {
  return across_ ? across_->all_gather(bytes) : std::vector{bytes};
}

}  // namespace curlew::parallel
