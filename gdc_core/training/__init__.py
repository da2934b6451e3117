"""Algorithm 2 of the paper, KL-adaptive DPG, on a LoRA adapter and with a guided proposal."""
