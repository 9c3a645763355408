#include "parallel/archive.hpp"
#include "support/environment.hpp"

namespace curlew::test {
namespace {

TEST(Communicator, GivesEveryRankTheFirstError) {
  const Communicator ranks = Communicator::world();
  const std::string message = input_error_of([&] {
    ranks.together([&] {
      if (ranks.rank() == 3) throw InputError(Origin{"here"}, "the first");
      if (ranks.rank() == 5) throw std::bad_alloc();
    });
  });
  EXPECT_EQ(message, "here: the first");
  EXPECT_EQ(ranks.make_together([&] { return ranks.rank(); }), ranks.rank());
}

struct Parcel {
  int number = 0;
  std::vector<std::string> words;

  friend void serialize(auto& archive, Parcel& own) { archive(own.number, own.words); }
};

TEST(Communicator, CarriesTextAndStructures) {
  const Communicator ranks = Communicator::world();
  const std::vector<std::string> texts = ranks.all_gather(std::string(ranks.rank(), 'x'));
  for (int rank = 0; rank < ranks.size(); ++rank) EXPECT_EQ(texts[rank], std::string(rank, 'x'));

  std::string message = ranks.is_root() ? to_message(Parcel{7, {"", "two"}}) : "";
  ranks.broadcast(message);
  const auto parcel = from_message<Parcel>(message);
  EXPECT_EQ(parcel.number, 7);
  EXPECT_THAT(parcel.words, testing::ElementsAre("", "two"));
}

}  // namespace
}  // namespace curlew::test
