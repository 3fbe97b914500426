# For the suites in the folders below. Name your models in these variables, or with --llmeval-model and --llmeval-judge.
models:
  candidate: ${LLMEVAL_MODEL}
  rival: ${LLMEVAL_RIVAL}

judge: ${LLMEVAL_JUDGE}
