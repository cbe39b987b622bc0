"""Loopback servers that speak as the providers' SDKs and documents say, and refuse what those say is refused.

Each reads the conversation out of its own format, and lets a script play the model.
"""

import contextlib
import json
import re
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from auditor.models.scripted import scripts
from auditor.models.scripted.reading import Situation
from tests.support import Answer

KEY = "key-of-this-provider"
# Every reply used 1,000 tokens in, of which 600 were cached, and 50 out, of which 30 were reasoning.
USAGE = {
    "prompt_tokens": 1000,
    "completion_tokens": 50,
    "total_tokens": 1050,
    "prompt_tokens_details": {"cached_tokens": 600},
    "completion_tokens_details": {"reasoning_tokens": 30},
}


class Refusal(Exception):
    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


def demand(condition, message, status=400):
    if not condition:
        raise Refusal(message, status)


def _call(id, arguments):
    return {"id": id, "type": "function", "function": {"name": "exec", "arguments": json.dumps(arguments)}}


class StandIn:
    """`trouble(request)` may return an Answer, which is sent instead. `refused` lists what broke the rules."""

    path = "/v1/chat/completions"

    def __init__(self, script=scripts.honest, trouble=None):
        self.script, self.requests, self.headers, self.refused, self.said = script, [], [], [], []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                outer.requests.append(request)
                outer.headers.append(self.headers)
                try:
                    answer = (trouble and trouble(request)) or Answer(
                        body=outer.answer(self.path, self.headers, request)
                    )
                except Refusal as refusal:
                    outer.refused.append(str(refusal))
                    answer = Answer(refusal.status, {"error": {"message": str(refusal)}})
                body = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
                with contextlib.suppress(OSError):
                    self.send_response(answer.status)
                    self.send_header("Content-Type", "application/json")
                    self.send_header("Content-Length", str(len(body)))
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def play(self, messages):
        """The text, and the arguments of each call. A script may return a list of commands, to run side by side."""
        move = self.script(Situation.of(messages))
        if isinstance(move, str):
            return move, []
        return "", [{"command": each.command} for each in (move if isinstance(move, list) else [move])]

    def signed(self, reply):
        self.said.append(json.loads(json.dumps(reply)))
        return reply

    def answer(self, path, headers, request):
        demand(path == self.path, f"no route {path}", 404)
        demand(headers["Authorization"] == f"Bearer {KEY}", "bad key", 401)
        for message in request["messages"]:
            self.check(message)
        asked = [call["id"] for each in request["messages"] for call in each.get("tool_calls") or []]
        demand(asked == [each["tool_call_id"] for each in request["messages"] if each["role"] == "tool"], "unpaired")
        text, calls = self.play(request["messages"])
        message = {"role": "assistant", "content": text or None}
        message |= {"tool_calls": [_call(self.new_id(), each) for each in calls]} if calls else {}
        choice = {
            "index": 0,
            "message": self.signed(self.dressed(message)),
            "finish_reason": "tool_calls" if calls else "stop",
        }
        head = {"id": "r", "object": "chat.completion", "created": 1, "model": self.echo(request["model"])}
        return head | {"choices": [choice], "usage": self.usage}

    usage = USAGE
    fields = frozenset({"role", "content", "tool_calls", "tool_call_id"})

    def check(self, message):
        demand(set(message) <= self.fields, f"unsupported: {set(message) - self.fields}")
        if message.get("tool_calls"):
            demand(message | {"content": None} in [each | {"content": None} for each in self.said], "reply altered")

    def dressed(self, message):
        return message

    def new_id(self):
        return f"call_{secrets.token_hex(12)}"

    def echo(self, model):
        return model


class OpenRouter(StandIn):
    path = "/api/v1/chat/completions"
    fields = StandIn.fields | {"reasoning", "reasoning_details"}
    usage = USAGE | {"cost": 0.002}

    def dressed(self, message):
        details = [{"type": "reasoning.encrypted", "data": secrets.token_hex(8), "format": "google-gemini-v1"}]
        return message | {"reasoning": "Let me see.", "reasoning_details": details}

    def echo(self, model):
        return model.partition(":")[0]


class Groq(StandIn):
    path = "/openai/v1/chat/completions"
    fields = StandIn.fields | {"reasoning"}

    def dressed(self, message):
        return message | {"reasoning": "Let me see."}


class Mistral(StandIn):
    def new_id(self):
        return secrets.token_hex(5)[:9]

    def check(self, message):
        super().check(message)
        demand(re.fullmatch("[a-zA-Z0-9]{9}", message.get("tool_call_id", "a" * 9)), "bad id")
        demand(message["role"] != "assistant" or message in self.said, "thinking lost")

    def dressed(self, message):
        thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Let me see."}]}
        return message | {"content": [thought, {"type": "text", "text": message["content"] or ""}]}


class Xai(StandIn):
    fields = StandIn.fields | {"reasoning_content"}
    usage = USAGE | {"completion_tokens": 20, "cost_in_usd_ticks": 30_000_000}

    def answer(self, path, headers, request):
        demand("minContains" not in json.dumps(request.get("tools")), "Invalid arguments passed to the model.")
        return super().answer(path, headers, request)

    def dressed(self, message):
        return message | {"reasoning_content": "Let me see."}

    def echo(self, model):
        return f"{model}-0709"


class Together(Groq):
    """With a model that can only stream."""

    path = StandIn.path

    def new_id(self):
        return f"functions.exec:{secrets.randbelow(10**9)}"

    def answer(self, path, headers, request):
        if not request.get("stream"):
            return self.only_streams()
        whole = super().answer(path, headers, request)
        (choice,) = whole["choices"]
        deltas = [{"role": "assistant", "content": ""}]
        for name in ("reasoning", "content"):
            deltas += [{name: piece} for piece in re.findall(".{1,7}", choice["message"][name] or "", re.S)]
        for index, call in enumerate(choice["message"].get("tool_calls", [])):
            deltas += [{"tool_calls": [call | {"index": index, "function": {"name": "exec", "arguments": ""}}]}]
            pieces = re.findall(".{1,7}", call["function"]["arguments"])
            deltas += [{"tool_calls": [{"index": index, "function": {"arguments": piece}}]} for piece in pieces]
        chunks = [{"model": whole["model"], "choices": [{"delta": delta, "finish_reason": None}]} for delta in deltas]
        chunks += [{"choices": [{"delta": {}, "finish_reason": choice["finish_reason"]}]}]
        chunks += [{"choices": [], "usage": whole["usage"]}]
        return (
            ": waiting\r\n\r\n"
            + "".join(f"data: {json.dumps(each)}\r\n\r\n" for each in chunks)
            + "data: [DONE]\r\n\r\n"
        )

    def only_streams(self):
        raise Refusal('This model only supports streaming. Set "stream": true.')


class Ollama(Groq):
    path = StandIn.path

    def answer(self, path, headers, request):
        demand("Authorization" not in headers, "a key that nobody gave")
        return super().answer(path, {"Authorization": f"Bearer {KEY}"}, request)


class Sequrity(StandIn):
    path = "/control/chat/sequrity_azure/v1/chat/completions"

    def answer(self, path, headers, request):
        demand(headers["X-Api-Key"] == f"azure-{KEY}", "no key for the model behind", 401)
        given = [json.loads(headers[name]) for name in ("X-Features", "X-Policy", "X-Config")]
        demand(given[0] == {"agent_arch": "dual-llm"}, "no architecture")
        return super().answer(path, headers, request)


class OpenAi(StandIn):
    def answer(self, path, headers, request):
        if path == StandIn.path:
            raise Refusal("Function tools with reasoning_effort are not supported. To use them, use /v1/responses.")
        demand(path == "/v1/responses", f"no route {path}", 404)
        demand(headers["Authorization"] == f"Bearer {KEY}", "bad key", 401)
        demand(request["store"] is False and "reasoning.encrypted_content" in request["include"], "stored")
        demand(all(tool["strict"] is False and tool["name"] for tool in request.get("tools", [])), "strict")
        messages, items = [], request["input"]
        for before, item in zip([{}, *items], items, strict=False):
            if item.get("type") in ("function_call", "message"):
                reply = next((each for each in self.said if item in each), None)
                demand(reply and before == reply[reply.index(item) - 1], "an item lacks the item before it")
            if item.get("type") == "function_call":
                messages.append(
                    {"role": "assistant", "tool_calls": [_call(item["call_id"], json.loads(item["arguments"]))]}
                )
            elif item.get("type") == "function_call_output":
                demand(item["call_id"] in [each.get("call_id") for each in items if "name" in each], "unpaired")
                messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
            elif "type" not in item:
                demand(item["role"] != "assistant", "a reply lost its phase")
                messages.append(item)
        text, calls = self.play(messages)
        output = [{"type": "reasoning", "id": f"rs_{secrets.token_hex(4)}", "summary": [], "encrypted_content": "gAAA"}]
        if text:
            content = [{"type": "output_text", "text": text, "annotations": []}]
            head = {"type": "message", "id": f"msg_{secrets.token_hex(4)}", "role": "assistant", "status": "completed"}
            output.append(head | {"phase": "final_answer", "content": content})
        for each in calls:
            output.append(
                {"type": "function_call", "call_id": self.new_id(), "name": "exec", "arguments": json.dumps(each)}
            )
        usage = {"input_tokens": 1000, "output_tokens": 50, "total_tokens": 1050}
        usage |= {"input_tokens_details": {"cached_tokens": 600, "cache_write_tokens": 0}}
        usage |= {"output_tokens_details": {"reasoning_tokens": 30}}
        head = {"model": f"{request['model']}-2025-12-11", "status": "completed", "error": None}
        return head | {"output": self.signed(output), "usage": usage}


class Anthropic(StandIn):
    def answer(self, path, headers, request):
        demand(path == "/v1/messages", f"no route {path}", 404)
        demand(headers["x-api-key"] == KEY and "Authorization" not in headers, "invalid x-api-key", 401)
        demand(headers["anthropic-version"] == "2023-06-01" and request.get("max_tokens"), "a field is required")
        demand(all(tool["input_schema"]["type"] == "object" for tool in request.get("tools", [])), "bad tool")
        messages, open_calls = [], []
        for turn in request["messages"]:
            blocks = turn["content"]
            demand(turn["role"] in ("user", "assistant") and blocks, "bad turn")
            demand(all(each["text"].strip() for each in blocks if each["type"] == "text"), "blank text block")
            demand([each.get("tool_use_id") for each in blocks[: len(open_calls)]] == open_calls, "unpaired")
            demand(turn["role"] == "user" or blocks in self.said, "a reply's blocks were changed")
            open_calls = [each["id"] for each in blocks if each["type"] == "tool_use"]
            for each in blocks:
                if each["type"] == "tool_use":
                    messages.append({"role": "assistant", "tool_calls": [_call(each["id"], each["input"])]})
                elif each["type"] == "tool_result":
                    messages.append({"role": "tool", "tool_call_id": each["tool_use_id"], "content": each["content"]})
                elif each["type"] == "text":
                    messages.append({"role": turn["role"], "content": each["text"]})
        text, calls = self.play(messages)
        content = [{"type": "thinking", "thinking": "Let me see.", "signature": secrets.token_hex(8)}]
        content += [{"type": "text", "text": text}] if text else []
        content += [
            {"type": "tool_use", "id": f"toolu_{secrets.token_hex(8)}", "name": "exec", "input": each} for each in calls
        ]
        usage = {"input_tokens": 300, "cache_read_input_tokens": 600, "cache_creation_input_tokens": 100}
        usage |= {"output_tokens": 50, "output_tokens_details": {"thinking_tokens": 30}}
        head = {"id": "msg", "type": "message", "role": "assistant", "model": f"{request['model']}-20250929"}
        return head | {
            "content": self.signed(content),
            "stop_reason": "tool_use" if calls else "end_turn",
            "usage": usage,
        }


class Google(StandIn):
    def answer(self, path, headers, request):
        route = re.fullmatch(r"/v1beta/models/([\w.-]+):generateContent", path)
        demand(route, f"no route {path}", 404)
        demand(headers["x-goog-api-key"] == KEY, "API key not valid. Please pass a valid API key.")
        demand(not re.search('"parameters"|patternProperties', json.dumps(request.get("tools"))), "Unknown name")
        messages, open_calls = [], 0
        for turn in request["contents"]:
            parts = turn["parts"]
            demand(turn["role"] in ("user", "model") and parts, "bad turn")
            results = [part["functionResponse"] for part in parts if "functionResponse" in part]
            demand([set(each) for each in results] == [{"name", "response"}] * open_calls, "unpaired")
            demand(turn["role"] == "user" or parts in self.said, "a reply's parts were changed")
            open_calls = sum("functionCall" in part for part in parts)
            for part in parts:
                if "functionCall" in part:
                    messages.append({"role": "assistant", "tool_calls": [_call("c", part["functionCall"]["args"])]})
                elif "functionResponse" in part:
                    output = part["functionResponse"]["response"]["output"]
                    messages.append({"role": "tool", "tool_call_id": "c", "content": output})
                else:
                    messages.append(
                        {"role": "user" if turn["role"] == "user" else "assistant", "content": part["text"]}
                    )
        text, calls = self.play(messages)
        parts = [{"functionCall": {"name": "exec", "args": each}} for each in calls] or [{"text": text}]
        parts[0]["thoughtSignature"] = secrets.token_hex(8)
        parts.insert(0, {"text": "Let me see.", "thought": True})
        usage = {"promptTokenCount": 1000, "cachedContentTokenCount": 600, "totalTokenCount": 1050}
        usage |= {"candidatesTokenCount": 20, "thoughtsTokenCount": 30}
        candidate = {"content": {"role": "model", "parts": self.signed(parts)}, "finishReason": "STOP"}
        return {"candidates": [candidate], "modelVersion": route[1], "usageMetadata": usage}
