"""The oversamplers that the papers compare against."""
