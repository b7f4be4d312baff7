"""Link, rank, verify and archive the finished runs under results/."""
