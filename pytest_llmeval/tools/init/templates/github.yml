name: llmeval

on:
  pull_request:
  push:
    branches: [main]  # fills the cache that pull requests start from

permissions:
  contents: read

jobs:
  evals:
    runs-on: ubuntu-latest
    env:
      # A pull request from a fork gets no secrets. If your models need no key, set this to true.
      HAS_KEYS: ${{ secrets.OPENAI_API_KEY != '' }}
    steps:
      - name: Not checked
        if: env.HAS_KEYS != 'true'
        run: |
          echo "::warning title=llmeval::not checked: this run has no keys"
          echo "## llmeval: not checked. This run has no keys." >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/checkout@v5
        if: env.HAS_KEYS == 'true'
        with:
          fetch-depth: 2  # a pull request is tested as a merge, whose first parent is the base branch

      - uses: actions/setup-python@v6
        if: env.HAS_KEYS == 'true'
        with:
          python-version: "3.12"

      - name: Install
        if: env.HAS_KEYS == 'true'
        run: pip install -r requirements.txt  # list pytest-llmeval-suite there, by git URL or by path

      - uses: actions/cache/restore@v5
        if: env.HAS_KEYS == 'true'
        with:
          path: .llmeval
          key: llmeval-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: llmeval-

      - name: Check out the base branch as it was merged
        if: env.HAS_KEYS == 'true' && github.event_name == 'pull_request'
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^1
          echo "PYTEST_ADDOPTS=--llmeval-baseline=$RUNNER_TEMP/base" >> "$GITHUB_ENV"

      - name: Evaluate
        if: env.HAS_KEYS == 'true'
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: pytest --llmeval -m llmeval --junitxml=llmeval-report/junit.xml

      - uses: actions/cache/save@v5
        if: always() && env.HAS_KEYS == 'true'  # a red run has paid for its calls too
        with:
          path: .llmeval
          key: llmeval-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v6
        if: always() && env.HAS_KEYS == 'true'
        with:
          name: llmeval-report
          path: llmeval-report
