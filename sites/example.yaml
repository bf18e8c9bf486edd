# Every file in this folder is deployed by `sam build && sam deploy`. With no schedule, this one is
# crawled only when asked: `gossamer crawl example`, or events/seed.json.
seeds: [https://example.com/]
max_pages: 10
# schedule: 1d
