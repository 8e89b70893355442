name: Last night
description: Restores the campaign's folder as the last merge left it

runs:
  using: composite
  steps:
    - uses: actions/cache/restore@v5
      with:
        path: .campaign
        key: campaign-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: campaign-
    # A cache can be evicted at any time. The merge also uploads the folder, which lasts 90 days.
    - name: Find the latest upload, if the cache is gone
      id: upload
      if: hashFiles('.campaign/state.json') == ''
      run: |
        gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=campaign" --jq '
          [.artifacts[] | select(.expired | not) | .workflow_run
           | select(.head_branch == env.GITHUB_REF_NAME and .head_repository_id == .repository_id)]
          | "run=\(.[0].id // "")"' >> "$GITHUB_OUTPUT"
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
    - uses: actions/download-artifact@v7
      if: steps.upload.outputs.run != ''
      with:
        name: campaign
        path: .campaign
        run-id: ${{ steps.upload.outputs.run }}
        github-token: ${{ github.token }}
    - name: Drop last night's report
      run: rm -f .campaign/report.*
      shell: bash
