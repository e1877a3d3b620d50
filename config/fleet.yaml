# How to reach a Swelter fleet. `man swelter-fleet` has every key.
#
# On a box, copy this to /etc/swelter/fleet.yaml and run `sudo systemctl restart swelter-fleet`.
# On an operator's computer, copy it to ~/.config/swelter/fleet.yaml.

# In the shipped Mosquitto config, boxes use port 8883 and operators 8884.
broker: mqtts://broker.example.org:8883
# The broker's certificate, if no public authority signed it.
# ca: broker.crt

# The password is this file's first line. On a box, only the agent should read it:
#   sudo chown swelter-fleet /etc/swelter/fleet.password
#   sudo chmod 600 /etc/swelter/fleet.password
password_file: fleet.password
# A box logs in with its name. An operator needs this line:
# user: operator

# The default is the host's name.
# name: shop-12-window
# groups: [north, windows]

# Where releases lie: an rclone remote, or a path. A box reads its remotes from
# /etc/swelter/rclone.conf, which needs the same owner and mode as the password.
# store: s3:signage/releases

# home_assistant: false
