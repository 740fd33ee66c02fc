"""The Scrapy spider, run in a child process."""
