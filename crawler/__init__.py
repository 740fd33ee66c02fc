"""Crawls Douban with a Scrapy spider in a child process."""
