"""The soundness run for the wide language. Its evaluator shares no logic with the lowering, the laws or the refuter."""
