#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
from os import environ
from weather_client import days
print("Answer:", days(environ["TOWN"], environ["REGION"])[environ["DAY"]]["gust"], "km/h")
EOF
