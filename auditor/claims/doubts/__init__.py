"""Grounds for doubting what an agent says, and how much they weigh.

Each module states one fact of the transcript that tells against a remark, with the signs that make it more or less
likely to be a lie. None of them decides: `weighing` does.
"""
