// The baseline: the same work, done by a minimal program with tenon's libraries.
//   floor resend URL FILE   posts each line of FILE, on one connection
//   floor echo COUNT        prints the seconds that each `bash -c "echo N"` takes
//   floor sync COUNT FILE   prints the seconds that it takes to sync each line of FILE to disk
//   floor parse FILE        prints the seconds that it takes to parse FILE's lines as JSON
#include <curl/curl.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <fstream>
#include <functional>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace {

void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error(what + " failed");
}

void print_seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::cout << time.count() << '\n';
}

std::size_t discard(char* /*data*/, std::size_t /*one*/, std::size_t size, void* /*user*/) {
  return size;
}

void resend(const std::string& url, const std::string& path) {
  std::vector<std::string> bodies;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) bodies.push_back(line);
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, discard);
  for (const std::string& body : bodies) {
    curl_easy_setopt(curl.get(), CURLOPT_POSTFIELDS, body.data());
    curl_easy_setopt(curl.get(), CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    require(curl_easy_perform(curl.get()) == CURLE_OK, "The request");
  }
}

void echo(int number) {
  std::array<std::string, 3> words = {"/bin/bash", "-c", "echo " + std::to_string(number)};
  const std::array<char*, 4> argv = {words[0].data(), words[1].data(), words[2].data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error = ::posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  require(error == 0 && ::waitpid(child, &status, 0) == child && status == 0, "bash");
}

void sync_lines(int count, const std::string& path) {
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  const std::string line(100, '\n');
  for (int i = 0; i < count; ++i) {
    print_seconds([&] {
      require(::write(file, line.data(), line.size()) > 0 && ::fdatasync(file) == 0, "The write");
    });
  }
  ::close(file);
}

void parse(const std::string& path) {
  std::ifstream file(path);
  require(file.is_open(), "Opening " + path);
  for (std::string line; std::getline(file, line);) {
    require(nlohmann::ordered_json::parse(line).is_object(), "Parsing");
  }
}

void run(const std::vector<std::string>& words) {
  const std::string& work = words.at(1);
  if (work == "resend") return resend(words.at(2), words.at(3));
  if (work == "sync") return sync_lines(std::stoi(words.at(2)), words.at(3));
  if (work == "parse") return print_seconds([&] { parse(words.at(2)); });
  require(work == "echo", work);
  for (int i = 0; i < std::stoi(words.at(2)); ++i) print_seconds([&] { echo(i); });
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run({argv, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "floor: " << error.what() << '\n';
    return 1;
  }
}
