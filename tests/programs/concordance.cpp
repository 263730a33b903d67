// Indexes the words and dates of a text: templates, exceptions and virtual calls in quantity.

#include <algorithm>
#include <iostream>
#include <map>
#include <memory>
#include <regex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct Collector {
  virtual ~Collector() = default;
  virtual void scan(const std::string &line, int number) = 0;
  virtual void report(std::ostream &out) const = 0;
};

class Words : public Collector {
  std::regex word{"[[:alpha:]]{3,}"};
  std::map<std::string, std::vector<int>> lines;

public:
  void scan(const std::string &line, int number) override {
    for (std::sregex_iterator match(line.begin(), line.end(), word), end; match != end; ++match)
      lines[match->str()].push_back(number);
  }

  void report(std::ostream &out) const override {
    std::vector<std::pair<std::size_t, std::string>> ranked;
    for (const auto &[text, numbers] : lines)
      ranked.emplace_back(numbers.size(), text);
    std::sort(ranked.rbegin(), ranked.rend());
    ranked.resize(std::min<std::size_t>(ranked.size(), 5));
    for (const auto &[count, text] : ranked)
      out << text << ": " << count << ", first on line " << lines.at(text).front() << '\n';
  }
};

class Dates : public Collector {
  std::regex date{R"((\d{4})-(\d\d)-(\d\d))"};
  std::map<int, std::string> by_year;

public:
  void scan(const std::string &line, int number) override {
    std::smatch match;
    if (!std::regex_search(line, match, date))
      return;
    if (std::stoi(match[2]) > 12)
      throw std::out_of_range("no such month on line " + std::to_string(number));
    by_year[std::stoi(match[1])] = std::regex_replace(line, date, "$3/$2/$1");
  }

  void report(std::ostream &out) const override {
    for (const auto &[year, line] : by_year)
      out << year << ": " << line << '\n';
  }
};

} // namespace

int main() {
  std::istringstream text("the ferry left the harbour on 1998-04-12\n"
                          "the fog lifted and the ferry came back on 2001-11-30\n"
                          "nobody believed the log entry for 2004-19-02\n");
  std::vector<std::unique_ptr<Collector>> collectors;
  collectors.push_back(std::make_unique<Words>());
  collectors.push_back(std::make_unique<Dates>());

  int number = 0;
  for (std::string line; std::getline(text, line);) {
    ++number;
    for (auto &collector : collectors) {
      try {
        collector->scan(line, number);
      } catch (const std::exception &error) {
        std::cout << "skipped: " << error.what() << '\n';
      }
    }
  }
  for (const auto &collector : collectors)
    collector->report(std::cout);
}
