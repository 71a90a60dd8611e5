"""Follow the first of the best experts, and lose only when the leader changes."""

from adversaries.classic_campaigns import experts_campaign
from adversaries.recast import ANYTIME
from algorithms.expert_games import LeaderGame
from algorithms.leaders import FollowTheLeader
from bounds.problems import Problem

PROBLEM = Problem("follow-the-leader", LeaderGame, FollowTheLeader, ANYTIME, experts_campaign(ANYTIME))
