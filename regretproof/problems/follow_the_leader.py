"""Follow the first of the best experts, and lose only when the leader changes."""

from regretproof.adversaries.adapted_opponents import ANYTIME
from regretproof.adversaries.classic_campaigns import experts_campaign
from regretproof.algorithms.leaders import FollowTheLeader
from regretproof.games.expert_games import LeaderGame
from regretproof.problems import Problem

PROBLEM = Problem("follow-the-leader", LeaderGame, FollowTheLeader, ANYTIME, experts_campaign(ANYTIME))
