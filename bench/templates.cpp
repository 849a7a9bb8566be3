// A workload of deeply inlined templates. Compiling it is a workload too.
#include <algorithm>
#include <ctime>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <random>
#include <regex>
#include <set>
#include <unordered_set>
#include <variant>

static std::mt19937 dice;

template <int Kind> struct Order {
	std::pair<std::string, long> key;
	std::variant<int, std::string> note;
	bool operator<(const Order &other) const
	{
		return key < other.key;
	}
};

template <int Kind> __attribute__((noinline)) size_t settle()
{
	std::vector<Order<Kind>> orders;
	std::generate_n(std::back_inserter(orders), 400, [] {
		return Order<Kind>{{std::to_string(dice() % 500), long(dice())}, std::to_string(dice())};
	});
	std::stable_sort(orders.begin(), orders.end());
	std::multimap<Order<Kind>, std::list<std::shared_ptr<Order<Kind>>>> book;
	std::unordered_set<std::string> customers;
	for (const auto &order : orders) {
		book.emplace(order, 0)->second.push_back(std::make_shared<Order<Kind>>(order));
		customers.insert(order.key.first);
	}
	std::shuffle(orders.begin(), orders.end(), dice);
	std::sort(orders.begin(), orders.end());
	static const std::regex round_sum("[1-9][0-9]*0");
	return book.size() + std::count_if(customers.begin(), customers.end(), [](const std::string &name) {
		       return std::regex_match(name, round_sum);
	       });
}

template <int... Kinds> size_t settle_all(std::integer_sequence<int, Kinds...>)
{
	return (settle<Kinds>() + ...);
}

int main()
{
	size_t sum = 0;
	while (std::clock() < 10 * CLOCKS_PER_SEC)
		sum += settle_all(std::make_integer_sequence<int, 10>());
	return sum == 0;
}
