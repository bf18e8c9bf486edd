"""The web console. It shows what `operations` gives, and holds no crawl logic."""
