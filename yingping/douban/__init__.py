"""Douban's addresses and pages. Text goes in and values come out; nothing is fetched here."""
