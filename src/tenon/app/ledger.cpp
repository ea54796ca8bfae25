#include "tenon/app/ledger.hpp"

#include <algorithm>

namespace tenon {
namespace {

class MeteredProvider final : public Provider {
 public:
  MeteredProvider(std::shared_ptr<Provider> inner, Ledger& ledger, std::string model,
                  std::optional<Price> price)
      : inner_(std::move(inner)),
        ledger_(ledger),
        model_(std::move(model)),
        price_(std::move(price)) {}

  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override {
    Reply reply = inner_->complete(request, emit, stop);
    if (price_) {
      for (Usage* usage : {&reply.usage, &reply.other_usage})
        usage->cost = price_->of(*usage, std::time(nullptr));
    }
    ledger_.add({model_, Usage(reply.usage) += reply.other_usage});
    return reply;
  }

 private:
  std::shared_ptr<Provider> inner_;
  Ledger& ledger_;
  std::string model_;
  std::optional<Price> price_;
};

std::string currency_of(const Spending& spent) {
  return spent.usage.cost ? spent.usage.cost->currency : "";
}

}  // namespace

void Ledger::add(const Spending& spent) {
  const std::lock_guard lock(mutex_);
  latest_ += spent.usage;
  const auto same = std::ranges::find_if(totals_, [&](const Spending& total) {
    return total.model == spent.model && currency_of(total) == currency_of(spent);
  });
  if (same == totals_.end())
    totals_.push_back(spent);
  else
    same->usage += spent.usage;
}

void Ledger::reset(const std::vector<Spending>& earlier) {
  {
    const std::lock_guard lock(mutex_);
    totals_.clear();
  }
  for (const Spending& spent : earlier) {
    if (spent.usage.input_tokens > 0) add(spent);
  }
}

std::vector<Spending> Ledger::by_model() const {
  const std::lock_guard lock(mutex_);
  return totals_;
}

Usage Ledger::take_latest() {
  const std::lock_guard lock(mutex_);
  return std::exchange(latest_, {});
}

std::unique_ptr<Provider> Ledger::meter(std::shared_ptr<Provider> provider, std::string model,
                                        std::optional<Price> price) {
  return std::make_unique<MeteredProvider>(std::move(provider), *this, std::move(model),
                                           std::move(price));
}

}  // namespace tenon
