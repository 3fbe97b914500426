"""Look-ahead, and what wraps every outside call: cache, limits, retries and cost."""
