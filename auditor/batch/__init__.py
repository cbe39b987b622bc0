"""Many runs of any kind: queues, repeats, resuming, jobs and the cluster."""
