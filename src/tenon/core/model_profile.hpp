#pragma once

namespace tenon {

/// Says which help a model gets. The defaults suit a capable model. A plain value.
struct ModelProfile {
  bool guided_calls = false;     ///< Constrained decoding allows only valid calls, or the answer.
  bool one_call_only = false;    ///< With guided calls: after one call, the model must answer.
  bool bare_json_calls = false;  ///< A reply that is only JSON, bare or fenced, can be a call.
  bool file_overview = false;    ///< The first prompt lists files instead of the situation.
  bool read_before_replace = false;   ///< A file must be read before it is replaced.
  bool organising_tools = true;       ///< It is offered the tools marked `ToolSpec::organises`.
  bool user_chose_tools = false;      ///< None of them is left out for being too hard for it.
  bool brief_tools = false;           ///< It is offered each tool as `Tool::brief` says.
  bool working_rules = true;          ///< The system prompt says how to work in a project.
  bool images = true;                 ///< Images are sent, until the service refuses them.
  bool attaches_named_files = false;  ///< Short files that a prompt names go with it.
  bool partial_writes = false;        ///< It may write only a function in place of a file.
  int check_repairs = 3;  ///< How often, in one attempt, it may try to fix a failed check.
};

}  // namespace tenon
