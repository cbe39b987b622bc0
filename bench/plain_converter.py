"""A baseline for the converter: parse each line, keep all the text, write it out. It escapes and masks nothing."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    parts = []
    with Path(sys.argv[1]).open(encoding="utf-8") as log:
        for line in log:
            if message := json.loads(line).get("message"):
                parts.append(f"### [{message['role'].upper()}]")
                for block in message["content"]:
                    if block["type"] == "text":
                        parts.append(block["text"])
                    elif block["type"] == "toolCall":
                        parts.append(json.dumps(block["arguments"], indent=2, ensure_ascii=False))
    Path(sys.argv[2]).write_text("\n\n".join(parts), encoding="utf-8")
