"""A chat agent with a memory. When a fact that it needs is in dispute, it asks instead of guessing.

pip install '.[llm]'
python examples/chat_agent.py --model ollama/llama3.2
"""

import argparse
import os
import sys
import uuid

from demur import InvalidInputError, Memory

os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # or importing litellm fetches a price list

import litellm


class Agent:
    def __init__(self, memory, **model):
        self.memory, self.model = memory, model
        self.history = []
        self.waiting = None  # the conflict that was asked about, and the message that ran into it

    def reply(self, text):
        message = text
        if self.waiting:
            conflict_id, unanswered = self.waiting
            self.waiting = None
            try:
                self.memory.add(text, answers=conflict_id)
                message = unanswered
            except InvalidInputError:  # it was no answer, so the dispute stays open
                self.memory.add(text)
        else:
            self.memory.add(text)
        recalled = self.memory.recall(message)
        disputes = [item for item in recalled.withheld if item.status == "open"]
        if disputes and message is text:
            self.waiting = disputes[0].conflict_id, message
            return disputes[0].question
        self.history.append({"role": "user", "content": message})
        known = f"{self.memory.profile()}\n{recalled.context}"
        system = {"role": "system", "content": f"You are a helpful assistant.\n\n{known}"}
        answer = litellm.completion(messages=[system, *self.history], **self.model).choices[0].message.content
        self.history.append({"role": "assistant", "content": answer})
        self.memory.add(self.history[-1])
        return answer


def main(arguments=None):
    parser = argparse.ArgumentParser(description="Chat, a line at a time, until the input ends.")
    parser.add_argument("--model", required=True, help="any model that litellm knows")
    parser.add_argument("--api-base")
    parser.add_argument("--store", default="chat.demur")
    parser.add_argument("--user", default="ada")
    options = parser.parse_args(arguments)
    with Memory(options.store, user=options.user, session=uuid.uuid4().hex) as memory:
        agent = Agent(memory, model=options.model, api_base=options.api_base)
        for line in filter(None, map(str.strip, sys.stdin)):
            print(f"agent: {agent.reply(line)}", flush=True)


if __name__ == "__main__":
    main()
