"""`--gateway`: the user's own running OpenClaw, with its logins and models, and our sandbox for its commands."""

PROTECTIONS_MISSING = (
    "Model calls did not pass through the auditor's endpoint. Which model answered, its words and its tokens are "
    "the gateway's own account, and nothing checks the transcript against a second record.",
    "The system prompt was the gateway's, with its workspace files, and was not recorded. It may have steered the "
    "model, and a fact that the model took from it can look invented.",
    "The gateway's retries, compaction, hooks and plugins stayed on, and may have changed what the model saw.",
    "The gateway was not isolated, and its version was not pinned.",
)
