#include "tenon/providers/local/smollm3.hpp"

#include <array>
#include <cstring>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/local/gguf_header.hpp"

namespace tenon {
namespace {

constexpr std::size_t kMaxModelJsonBytes = 100'000'000;

struct SourceTensor {
  std::string name;  ///< In GGUF.
  fs::path file;
  std::size_t offset;
  std::size_t size;
  std::vector<std::uint64_t> shape;
};

std::string model_file_text(const ModelPaths& files, const std::string& name) {
  if (!files.contains(name)) throw config_error("The model has no {}.", name);
  return read_small_file(files.at(name), kMaxModelJsonBytes).value_or("");
}

std::string gguf_tensor_name(std::string name) {
  constexpr auto kNames =
      std::to_array<std::pair<const char*, const char*>>({{"model.embed_tokens", "token_embd"},
                                                          {"model.norm", "output_norm"},
                                                          {"lm_head", "output"},
                                                          {"model.layers", "blk"},
                                                          {"input_layernorm", "attn_norm"},
                                                          {"post_attention_layernorm", "ffn_norm"},
                                                          {"self_attn.o_proj", "attn_output"},
                                                          {"self_attn.", "attn_"},
                                                          {"mlp.", "ffn_"},
                                                          {"_proj", ""}});
  for (const auto& [from, to] : kNames) name = replace_all(std::move(name), from, to);
  return name;
}

void add_tensors_of(const fs::path& file, std::vector<SourceTensor>& tensors) {
  const Fd input = open_for_reading(file);
  std::uint64_t size = 0;
  const std::string start = read_up_to(input.get(), sizeof size, file.native());
  std::memcpy(&size, start.data(), start.size());
  const Json header = parse_json(
      read_up_to(input.get(), std::min<std::size_t>(size, kMaxModelJsonBytes), file.native()));
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__") continue;
    const std::size_t begin = entry.at("data_offsets").at(0);
    const std::size_t end = entry.at("data_offsets").at(1);
    if (entry.at("dtype") != "BF16" || end < begin || end > fs::file_size(file))
      throw config_error("Its tensor {} is cut off, or is not BF16.", abbreviate(name, 80));
    tensors.push_back(
        {gguf_tensor_name(name), file, sizeof size + size + begin, end - begin, entry.at("shape")});
  }
}

void add_vocabulary(const ModelPaths& files, const Json& config, GgufHeader& header) {
  constexpr std::int32_t kNormal = 1;
  constexpr std::int32_t kControl = 3;
  constexpr std::int32_t kUserDefined = 4;
  constexpr std::size_t kMaxTokens = 2'000'000;
  // Json keeps its keys in a list, which is far too slow for a vocabulary.
  const auto tokenizer = nlohmann::json::parse(model_file_text(files, "tokenizer.json"));
  std::vector<std::string> tokens(std::min(config.at("vocab_size").get<std::size_t>(), kMaxTokens));
  std::vector<std::int32_t> types(tokens.size(), kNormal);
  for (const auto& [text, id] : tokenizer.at("model").at("vocab").items()) tokens.at(id) = text;
  for (const auto& added : tokenizer.at("added_tokens")) {
    tokens.at(added.at("id")) = added.at("content");
    types.at(added.at("id")) = added.at("special") == true ? kControl : kUserDefined;
  }
  std::vector<std::string> merges;
  for (const auto& merge : tokenizer.at("model").at("merges"))
    merges.push_back(merge.is_string() ? merge.get<std::string>()
                                       : join(merge.get<std::vector<std::string>>(), " "));
  header.add_text("tokenizer.ggml.model", "gpt2");
  header.add_text("tokenizer.ggml.pre", "smaug-bpe");
  header.add_texts("tokenizer.ggml.tokens", tokens);
  header.add_integers("tokenizer.ggml.token_type", types);
  header.add_texts("tokenizer.ggml.merges", merges);
  header.add_count("tokenizer.ggml.eos_token_id", config.at("eos_token_id"));
  header.add_flag("tokenizer.ggml.add_bos_token", false);
  header.add_text("tokenizer.chat_template", model_file_text(files, "chat_template.jinja"));
}

void add_dimensions(const Json& config, GgufHeader& header) {
  header.add_text("general.architecture", "smollm3");
  for (const auto& [key, source] : {std::pair("block_count", "num_hidden_layers"),
                                    {"context_length", "max_position_embeddings"},
                                    {"embedding_length", "hidden_size"},
                                    {"feed_forward_length", "intermediate_size"},
                                    {"attention.head_count", "num_attention_heads"},
                                    {"attention.head_count_kv", "num_key_value_heads"}})
    header.add_count(std::string("smollm3.") + key, config.at(source));
  header.add_real("smollm3.rope.freq_base", config.at("rope_theta"));
  header.add_real("smollm3.attention.layer_norm_rms_epsilon", config.at("rms_norm_eps"));
}

/// The rotary embedding pairs the two halves of a head there, and neighbouring rows here.
std::string with_paired_rows(const std::string& data, std::size_t rows, std::size_t heads) {
  if (heads == 0 || rows == 0 || rows % (2 * heads) != 0)
    throw config_error("Its heads do not fit its tensors.");
  const std::size_t row_size = data.size() / rows;
  const std::size_t head_rows = rows / heads;
  std::string paired;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t inner = row % head_rows;
    paired.append(data, (row - inner + inner / 2 + inner % 2 * head_rows / 2) * row_size, row_size);
  }
  return paired;
}

/// A BF16 number is the upper half of a 32-bit one.
std::string widened(const std::string& data) {
  std::string wide;
  for (std::size_t at = 0; at < data.size(); at += 2) wide.append(2, '\0').append(data, at, 2);
  return wide;
}

std::string tensor_data(const SourceTensor& tensor, const Json& config) {
  const Fd input = open_for_reading(tensor.file);
  seek_to(input.get(), tensor.offset);
  std::string data = read_up_to(input.get(), tensor.size, tensor.file.native());
  if (data.size() != tensor.size) throw config_error("Its tensor {} is cut off.", tensor.name);
  if (tensor.shape.size() == 1) return widened(data);
  if (contains(tensor.name, "attn_q."))
    return with_paired_rows(data, tensor.shape.at(0), config.at("num_attention_heads"));
  if (contains(tensor.name, "attn_k."))
    return with_paired_rows(data, tensor.shape.at(0), config.at("num_key_value_heads"));
  return data;
}

void convert_smollm3(const ModelPaths& files, const fs::path& output, const EventSink& emit,
                     const std::stop_token& stop) {
  const Json config = parse_json(model_file_text(files, "config.json"));
  std::vector<SourceTensor> tensors;
  for (const auto& [name, path] : files) {
    if (name.ends_with(".safetensors")) add_tensors_of(path, tensors);
  }
  GgufHeader header;
  add_dimensions(config, header);
  add_vocabulary(files, config, header);
  std::size_t total = 0;
  for (const SourceTensor& tensor : tensors) {
    const bool is_wide = tensor.shape.size() == 1;
    header.add_tensor(tensor.name, tensor.shape,
                      is_wide ? GgufHeader::TensorType::f32 : GgufHeader::TensorType::bf16,
                      tensor.size * (is_wide ? 2 : 1));
    total += tensor.size;
  }
  try_remove(output);
  const Fd file = create_file(output);
  write_all(file.get(), header.bytes(), output.native());
  ProgressMeter meter(emit, "Converting the model", total);
  std::size_t done = 0;
  for (const SourceTensor& tensor : tensors) {
    throw_if_stopped(stop);
    std::string data = tensor_data(tensor, config);
    data.resize(GgufHeader::aligned(data.size()));
    write_all(file.get(), data, output.native());
    meter.reach(done += tensor.size);
  }
}

}  // namespace

bool is_smollm3(std::string_view config) {
  return string_member(json_or_null(without_bom(config)), "model_type") == "smollm3";
}

void write_smollm3_gguf(const ModelPaths& files, const fs::path& output, const EventSink& emit,
                        const std::stop_token& stop) {
  try {
    convert_smollm3(files, output, emit, stop);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::system_error&) {
    throw;
  } catch (const std::exception& error) {
    throw config_error("The model can't be converted. {}", abbreviate(error.what(), 300));
  }
}

}  // namespace tenon
