"""The routes of Google's Perspective API, answered from whyflag's decisions."""
